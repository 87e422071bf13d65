"""What `colmap` and `solve` write, in current COLMAP. The other tests give it to COLMAP 3.8."""

import shutil
from pathlib import Path

import numpy as np
import pycolmap
import pytest
from boards import FOCAL, QUICK, centre_at, walk, write_video
from harness import run
from test_colmap import error_after_alignment, place_of, write_survey

DATABASE = "out/database.db"


def map_centres(**options):
    """By the images' names."""
    models = pycolmap.incremental_mapping(DATABASE, "out/images", "out/sparse", options | {"num_threads": 1})
    images = sorted(models[0].images.values(), key=lambda image: image.name)
    return np.array([image.projection_center() for image in images if image.has_pose])


def test_the_mapper_takes_a_video():
    run("colmap", write_video(), "-o", "out", "--images", 5, *QUICK)
    assert len(map_centres()) == 5


def test_images_can_be_added():
    run("colmap", write_survey(walk(7)[::2]), "-o", "out", "--focal", FOCAL, "--quiet")
    shutil.copytree(write_survey(walk(7)[1::2], "more"), "out/images", dirs_exist_ok=True)
    lens = {"camera_params": f"{FOCAL},160,120,0"}
    pycolmap.extract_features(DATABASE, "out/images", camera_mode="SINGLE", reader_options=lens)
    pycolmap.match_exhaustive(DATABASE)
    centres = map_centres()
    assert len(centres) == 7 and error_after_alignment(centres, np.array([centre_at(x) for x in walk(7)])) < 0.02


def test_priors_are_those_that_colmap_reads_from_the_tags():
    def read_priors(path):
        with pycolmap.Database.open(path) as database:
            priors = database.read_all_pose_priors()
            return {database.read_image(prior.corr_data_id.id).name: prior for prior in priors}

    run("colmap", write_survey(walk(3)), "-o", "out", *QUICK)
    pycolmap.extract_features("own.db", "photos")
    ours, theirs = read_priors(DATABASE), read_priors("own.db")
    assert sorted(ours) == sorted(theirs) == sorted(path.name for path in Path("photos").iterdir())
    for (name, prior), x in zip(sorted(ours.items()), walk(3), strict=True):
        assert prior.position == pytest.approx(place_of(centre_at(x)), abs=1e-3)
        assert prior.position == pytest.approx(theirs[name].position, abs=1e-5)
        assert prior.coordinate_system == theirs[name].coordinate_system and not prior.has_position_cov()


def test_priors_give_the_model_its_scale_and_bearing():
    run("colmap", write_survey(walk(6)), "-o", "out", "--focal", FOCAL, *QUICK)
    found = map_centres(use_prior_position=True)
    true = np.array([10 * centre_at(x)[[0, 2, 1]] * [1, 1, -1] for x in walk(6)])
    assert found - found[0] == pytest.approx(true - true[0], abs=0.2)


def test_the_model_of_solve_is_read():
    run("solve", write_video(), "-o", "out", "--images", 5)
    model = pycolmap.Reconstruction("out/sparse/0")
    model.update_point_3d_errors()
    assert model.num_reg_images() == 5 and model.compute_mean_reprojection_error() < 0.5
