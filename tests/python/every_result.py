"""Makes every call that returns an array, and names each array."""

import numpy as np
import scene3d
import siftcu

SIZE = 320, 180
CORNERS = [(90, 40), (230, 40), (230, 140), (90, 140)]


def film():
    return scene3d.Scene(lambda time: scene3d.orbit(4 * time), seed=1, lens=scene3d.Lens(*SIZE, 270)).film(10)


def call_on_features(context, video, results, given):
    extractor, matcher = siftcu.Extractor(context, results=results), siftcu.Matcher(context, results=results)
    mask = np.arange(SIZE[0]) + np.zeros((SIZE[1], 1)) > 20
    a, b = extractor.extract(given(video[0]), given(mask)), extractor.extract(given(video[1] / 255))
    matches = matcher.match(given(a.descriptors), given(b.descriptors))
    fitted = siftcu.Fitter(context).fit_matches(given(a.keypoints), given(b.keypoints), given(matches.index))

    tracker = siftcu.Tracker(context, results=results, describe_points=True)
    unchosen = tracker.track(given(np.zeros_like(video[0])))
    ids = tracker.add_points(given([(100.0, 90.0), (200.0, 100.0)]), given([4, 9]))
    tracker.add_region(given(CORNERS))
    tracker.set_target(given(video[0]))
    tracked = [tracker.track(given(image)) for image in video[:2]][-1]
    return {"features": a, "matches": matches, "fitted": fitted, "blank": unchosen, "ids": ids, "tracked": tracked}


def call_on_video(context, video, given):
    solver, odometer = siftcu.Solver(context), siftcu.Odometer(context, focal=270)
    stabiliser = siftcu.Stabiliser(context)
    poses = []
    for image in map(given, video):
        solver.add(image)
        poses.append(odometer.add(image))
    stabiliser.add(given(video[0]), given(0.5))
    (shot,), (steady,) = solver.solve(), stabiliser.flush()
    lens = siftcu.Lens.from_cv2(given([[270, 0, 160], [0, 270, 90], [0, 0, 1]]), given([0.125, 0, 0, 0]), SIZE)
    pose = given(np.diag([-1.0, -1, 1, 1]))
    return {
        "shot": shot,
        "model": solver.choose_views(4),
        "odometry": max(poses, key=lambda now: len(now.points)),
        "spot": odometer.locate(160, 110),
        "steady": steady,
        "warped": siftcu.Warper(context).warp(given(video[0]), steady),
        "stabilised": list(siftcu.stabilise(given(video[:2]), 30, context)),
        "followed": siftcu.follow_points(given(video[:3]), given([(1, 100, 90), (0, 200, 100)]), context),
        "fit": siftcu.fit(given(CORNERS * 4 + np.arange(16)[:, None] ** 2), given(CORNERS * 4), context)[1],
        "lens": [*lens.to_cv2(), lens.project(given([(1, 2, 8)] * 2), pose), lens.cast_rays(given(CORNERS), pose)],
    }


def find_arrays(value, name):
    if isinstance(value, np.ndarray | siftcu.DeviceArray):
        yield name, value
    elif isinstance(value, list | tuple):
        for number, item in enumerate(value):
            yield from find_arrays(item, f"{name}[{number}]")
    elif type(value).__module__.startswith("siftcu"):
        for field in dir(value):
            if not field.startswith("_"):
                yield from find_arrays(getattr(value, field), f"{name}.{field}")


def arrays_of_numbers(results):
    found = {name: array for call, result in results.items() for name, array in find_arrays(result, call)}
    return {name: array for name, array in found.items() if not name.endswith(".sighting")}


def as_given(value):
    return value if isinstance(value, siftcu.DeviceArray) else np.asarray(value)
