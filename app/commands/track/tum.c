#include "app/commands/track/tum.h"

#include "app/output/decimal.h"

bool tum_write_pose(output *out, double time, const siftcu_camera_pose *pose)
{
    char stamp[DECIMAL_MAX_CHARS];
    decimal_fixed(stamp, time, 6, '\0'); /* which rounds as in the tracks file */
    double q[4];
    siftcu_mat3_to_quaternion(pose->rotation, q);
    const siftcu_vec3 centre = pose->centre;
    return output_print(out, "%s %.8f %.8f %.8f %.9f %.9f %.9f %.9f\n", stamp, centre.x, centre.y, centre.z, q[0], q[1],
                        q[2], q[3]);
}
