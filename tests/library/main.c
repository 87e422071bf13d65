/* The tests of the library. CK_RUN_SUITE and CK_RUN_CASE choose among them, CK_FORK=no keeps them in one process,
 * and SIFTCU_REQUIRE_GPU=1 runs the CUDA ones even if there seems to be no GPU. */
#include "tests/library/harness.h"
#include "tests/library/suites.h"

int main(void)
{
    add_maths_suite();
    add_arguments_suite();
    add_levels_suite();
    add_backends_suite();
    add_features_suite();
    add_properties_suite();
    add_vlfeat_suite();
    add_images_suite();
    add_stretch_suite();
    add_limits_suite();
    add_extractor_suite();
    add_matcher_suite();
    add_keeping_suite();
    add_tracker_suite();
    add_geometry_suite();
    add_fitting_suite();
    add_ransac_suite();
    add_solvers_suite();
    add_view_pairs_suite();
    add_gallery_suite();
    add_tracks_suite();
    add_budget_suite();
    add_scenes_suite();
    add_masks_suite();
    add_targets_suite();
    add_chosen_suite();
    add_surfaces_suite();
    add_choosing_suite();
    add_lenses_suite();
    add_bundle_suite();
    add_paths_suite();
    add_solver_suite();
    add_odometer_suite();
    add_stabiliser_suite();
    add_warper_suite();
    return run_suites();
}
