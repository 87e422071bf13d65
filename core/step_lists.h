/* The lists of parallel steps that stages can queue: see core/parallel.h. Each back end compiles all that are here. */
#ifndef SIFTCU_CORE_STEP_LISTS_H
#define SIFTCU_CORE_STEP_LISTS_H

/* Each row has a list's name, the type of its steps' argument, and the macro that gives the steps. */
#define SIFTCU_STEP_LISTS(LIST)                                                                                        \
    LIST(SIFTCU_LIST_GUIDE, siftcu_tracking_job, SIFTCU_GUIDE_STEPS)                                                   \
    LIST(SIFTCU_LIST_MEASURING, siftcu_tracking_job, SIFTCU_MEASURING_STEPS)                                           \
    LIST(SIFTCU_LIST_UPDATING, siftcu_tracking_job, SIFTCU_UPDATING_STEPS)                                             \
    LIST(SIFTCU_LIST_PLANNING, siftcu_points_job, SIFTCU_PLANNING_STEPS)                                               \
    LIST(SIFTCU_LIST_POINTS, siftcu_points_job, SIFTCU_POINT_STEPS)                                                    \
    LIST(SIFTCU_LIST_POINT_RESULTS, siftcu_points_job, SIFTCU_POINT_RESULT_STEPS)                                      \
    LIST(SIFTCU_LIST_POINT_REPORT, siftcu_points_job, SIFTCU_POINT_REPORT_STEPS)                                       \
    LIST(SIFTCU_LIST_LEARNING, siftcu_surfaces_job, SIFTCU_LEARNING_STEPS)                                             \
    LIST(SIFTCU_LIST_GUESSING, siftcu_surfaces_job, SIFTCU_GUESSING_STEPS)                                             \
    LIST(SIFTCU_LIST_FITTING, siftcu_surfaces_job, SIFTCU_FITTING_STEPS)                                               \
    LIST(SIFTCU_LIST_CONCLUDING, siftcu_surfaces_job, SIFTCU_CONCLUDING_STEPS)

#define SIFTCU_NAME_LIST(name, job_type, steps) name,
typedef enum siftcu_step_list { SIFTCU_STEP_LISTS(SIFTCU_NAME_LIST) } siftcu_step_list;

#endif
