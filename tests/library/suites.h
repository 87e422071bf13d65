/* Each adds the suite of its name. */
#ifndef SIFTCU_TESTS_SUITES_H
#define SIFTCU_TESTS_SUITES_H

void add_maths_suite(void);
void add_arguments_suite(void);
void add_levels_suite(void);
void add_backends_suite(void);
void add_features_suite(void);
void add_properties_suite(void);
void add_vlfeat_suite(void);
void add_images_suite(void);
void add_stretch_suite(void);
void add_limits_suite(void);
void add_extractor_suite(void);
void add_matcher_suite(void);
void add_keeping_suite(void);
void add_tracker_suite(void);
void add_geometry_suite(void);
void add_fitting_suite(void);
void add_ransac_suite(void);
void add_solvers_suite(void);
void add_view_pairs_suite(void);
void add_gallery_suite(void);
void add_tracks_suite(void);
void add_budget_suite(void);
void add_scenes_suite(void);
void add_masks_suite(void);
void add_targets_suite(void);
void add_chosen_suite(void);
void add_surfaces_suite(void);
void add_choosing_suite(void);
void add_lenses_suite(void);
void add_bundle_suite(void);
void add_paths_suite(void);
void add_solver_suite(void);
void add_odometer_suite(void);
void add_stabiliser_suite(void);
void add_warper_suite(void);

#endif
