"""The Python package on CUDA tensors. Each test needs a GPU, and PyTorch or CuPy."""

import numpy as np
import pytest
import siftcu

BUSY_CYCLES = 50_000_000


@pytest.fixture
def torch(gpu):
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture
def pixels(torch, scene):
    return torch.tensor(scene, device="cuda")


def test_tensors_equal_arrays(gpu, torch, pixels):
    extract = siftcu.Extractor(gpu).extract
    for tensor in [pixels, pixels[10:150, 7:201], pixels[::2], pixels / 255, torch.dstack([pixels] * 3), pixels.cpu()]:
        wanted = extract(tensor.cpu().numpy(), tensor.cpu().numpy().reshape(*tensor.shape[:2], -1)[..., 0] > 0.3)
        found = extract(tensor, tensor.reshape(*tensor.shape[:2], -1)[..., 0] > 0.3)
        assert len(wanted) > 30 and np.array_equal(found.descriptors, wanted.descriptors)


def test_cupy_in_and_out(gpu, cupy, scene):
    found = siftcu.Extractor(gpu, results="device").extract(cupy.asarray(scene)[::-1])
    wanted = siftcu.Extractor(gpu).extract(scene[::-1])
    assert np.array_equal(cupy.from_dlpack(found.keypoints).get(), wanted.keypoints)
    matches = siftcu.Matcher(gpu).match(cupy.from_dlpack(found.descriptors), wanted.descriptors)
    assert np.array_equal(matches.index, np.arange(len(wanted)))


def test_results_become_tensors_with_no_copy(gpu, torch, pixels, clip):
    found = siftcu.Extractor(gpu, results="device").extract(pixels)
    descriptors = torch.from_dlpack(found.descriptors)
    assert descriptors.is_cuda and descriptors.data_ptr() == torch.from_dlpack(found.descriptors).data_ptr()
    matches = siftcu.Matcher(gpu, results="device").match(found.descriptors, descriptors.flip(0))
    del found
    assert torch.from_dlpack(matches.index).tolist() == list(range(len(descriptors)))[::-1]
    assert np.array_equal(descriptors.cpu(), siftcu.Extractor(gpu).extract(pixels).descriptors)

    on_device, on_host = siftcu.Tracker(gpu, results="device"), siftcu.Tracker(gpu)
    for frame in clip:
        found, wanted = on_device.track(torch.tensor(frame, device="cuda")), on_host.track(frame)
        for name in ["track", "keypoints", "age", "previous_index", "previous", "background", "error"]:
            assert np.array_equal(torch.from_dlpack(getattr(found, name)).cpu(), getattr(wanted, name))


def test_a_copy_of_matches_is_contiguous_and_can_be_fitted(gpu, torch, clip):
    extractor, fitter = siftcu.Extractor(gpu, results="device"), siftcu.Fitter(gpu)
    a, b = extractor.extract(clip[0]), extractor.extract(clip[1])
    index = siftcu.Matcher(gpu, results="device").match(a.descriptors, b.descriptors).index
    shared, copied = (torch.from_dlpack(index.__dlpack__(copy=copy)) for copy in (False, True))
    assert copied.is_cuda and copied.is_contiguous() and torch.equal(copied, shared)
    wanted, found = (fitter.fit_matches(a.keypoints, b.keypoints, each)[1] for each in (index, copied))
    assert wanted.sum() > 20 and np.array_equal(found, wanted)


@pytest.mark.parametrize("stream_is", ["default", "current", "named"])
def test_work_queued_on_the_input_comes_first(gpu, torch, pixels, stream_is):
    extractor, matcher, tracker = siftcu.Extractor(gpu), siftcu.Matcher(gpu), siftcu.Tracker(gpu, frames_in_flight=1)
    wanted = extractor.extract(pixels).descriptors
    descriptors = torch.tensor(wanted, device="cuda")
    matcher.match(descriptors, descriptors), tracker.track(pixels), tracker.track(pixels)  # allocating would wait
    stream = torch.cuda.default_stream() if stream_is == "default" else torch.cuda.Stream()
    options = {"stream": stream.cuda_stream} if stream_is == "named" else {}

    def late(tensor):
        blank = torch.zeros_like(tensor)
        torch.cuda.synchronize()
        torch.cuda._sleep(BUSY_CYCLES)
        return blank.copy_(tensor)

    with torch.cuda.stream(stream):
        assert np.array_equal(extractor.extract(late(pixels), **options).descriptors, wanted)
        assert np.array_equal(matcher.match(wanted, late(descriptors), **options).index, np.arange(len(wanted)))
        assert tracker.track(late(pixels), **options).status == "ok"


def test_unusable_tensors_are_refused(gpu, pixels):
    with pytest.raises(ValueError, match="contiguous"):
        siftcu.Extractor(gpu).extract(pixels.T)
    with pytest.raises(TypeError, match="float32"):
        siftcu.Extractor(gpu).extract(pixels.half())
    with pytest.raises(ValueError, match="CPU"):
        siftcu.Extractor(siftcu.Context("cpu")).extract(pixels)


def test_a_dropped_result_is_not_overwritten_under_a_queued_kernel(gpu, torch, scene):
    extractor, other = siftcu.Extractor(gpu, results="device"), scene[::-1]
    wanted = siftcu.Extractor(gpu).extract(scene).descriptors
    late = torch.zeros(wanted.shape, dtype=torch.uint8, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        descriptors = torch.from_dlpack(extractor.extract(scene).descriptors)
        torch.cuda._sleep(BUSY_CYCLES)
        late.copy_(descriptors)
        del descriptors
    extractor.extract(other)
    torch.cuda.synchronize()
    assert np.array_equal(late.cpu(), wanted)
