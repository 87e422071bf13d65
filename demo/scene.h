/* The built-in demo: a flight over a generated coast and its towns, with a balloon drifting across it. Its true poses
 * and motion are known. Frame numbers may be any from 0: the path is a closed loop of DEMO_FRAMES. */
#ifndef DEMO_SCENE_H
#define DEMO_SCENE_H

#include "siftcu.h"

enum { DEMO_WIDTH = 1280, DEMO_HEIGHT = 720, DEMO_FPS = 30, DEMO_FRAMES = 300 };

typedef enum demo_layer { DEMO_GROUND, DEMO_BALLOON } demo_layer;

/* A flat scene lacks the buildings, so that the ground's homography is all of the camera's motion. */
typedef enum demo_relief { DEMO_SOLID, DEMO_FLAT } demo_relief;

/* Never changes once it is made, so threads may share it. */
typedef struct demo_scene demo_scene;

/* NULL if memory runs out, which destroying accepts. */
demo_scene *demo_scene_create(demo_relief relief);
void demo_scene_destroy(demo_scene *scene);

/* Fills 8-bit Y, Cb and Cr planes: 4:2:0 with chroma sited left, BT.709, limited range. */
void demo_scene_draw(const demo_scene *scene, int frame, uint8_t *const planes[3], const int strides[3]);

/* The ground is at z = 0. */
siftcu_camera_pose demo_scene_pose(int frame);
siftcu_lens demo_scene_lens(void);

/* Takes a point of the layer from its pixel in frame `from` to its pixel in frame `to`. */
siftcu_mat3 demo_scene_motion(demo_layer layer, int from, int to);

/* The layer that shows at a point of a frame of the flat scene. */
demo_layer demo_scene_layer_at(const demo_scene *scene, int frame, double x, double y);

#endif
