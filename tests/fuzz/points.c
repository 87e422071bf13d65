/* A points file. It gives either one message, or choices in order that come back the same once written. */
#include "app/pipeline/choices.h"
#include "tests/fuzz/reports.h"
#include "tests/fuzz/target.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

const fuzz_seed fuzz_seeds[] = {
    FUZZ_SEED("frame,track,x,y\n0,7,10.5,20\n3,7,11,2e1\n3,2,0,-0.25\n"),
    FUZZ_SEED("\xef\xbb\xbfsep=;\r\nX;Y;Frame\r\n1,5;2,250;12,0\r\n;;\r\n\r\n3;4;0"),
    FUZZ_SEED("\"\",\"frame\",\"x\",\"y\",\"note\"\r\"1\",0, 5 ,\"6,5\",\"a \"\"b\"\",\nc\"\r"),
    FUZZ_SEED("y\tx\tframe\t\n1.234\t8\t1.000\t\n"),
    FUZZ_SEED("# frame x y\n1.0e+00  2.5e+01  3.0e+01\n"),
    FUZZ_SEED("id,frame,x (px),y [px]\n4,0,1,2\n# a \"comment\n"),
    {0},
};

static bool load(choices *set, int file)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    fuzz_errors = 0;
    const bool loaded = choices_load(set, &(options){.points = path});
    FUZZ_REQUIRE(fuzz_errors == !loaded);
    return loaded;
}

static void check_order(const choices *set)
{
    FUZZ_REQUIRE(set->id_count > 0 && set->id_count <= set->point_count);
    for (int i = 0; i < set->point_count; i++) {
        const point_choice *point = &set->points[i];
        FUZZ_REQUIRE(point->frame >= 0 && point->id >= 0 && point->line > 1 && isfinite(point->x + point->y));
        FUZZ_REQUIRE(i == 0 || point[-1].frame < point->frame ||
                     (point[-1].frame == point->frame && point[-1].id < point->id));
        const int index = choices_find_id(set, point->id);
        FUZZ_REQUIRE(index >= 0 && set->earliest[index].frame <= point->frame);
    }
}

static void require_same_points(const point_choice *a, const point_choice *b, int count)
{
    for (int i = 0; i < count; i++)
        FUZZ_REQUIRE(a[i].frame == b[i].frame && a[i].id == b[i].id && a[i].x == b[i].x && a[i].y == b[i].y);
}

static void require_same(const choices *a, const choices *b)
{
    FUZZ_REQUIRE(a->point_count == b->point_count && a->id_count == b->id_count);
    require_same_points(a->points, b->points, a->point_count);
    require_same_points(a->earliest, b->earliest, a->id_count);
}

static void check_written(const choices *set)
{
    FILE *file = fdopen(memfd_create("written", 0), "w");
    FUZZ_REQUIRE(file);
    choices_write_points(set, file);
    choices again;
    FUZZ_REQUIRE(fflush(file) == 0 && load(&again, fileno(file)) && fclose(file) == 0);
    require_same(set, &again);
    choices_free(&again);
}

static void check_edited(const choices *set)
{
    choices edited = {0};
    siftcu_error err;
    const point_choice unwanted = {.id = choices_next_point_id(set)};
    FUZZ_REQUIRE(choices_add_point(&edited, unwanted, &err));
    for (int i = set->point_count - 1; i >= 0; i--)
        FUZZ_REQUIRE(choices_add_point(&edited, set->points[i], &err));
    choices_remove_point(&edited, unwanted.id);
    require_same(set, &edited);
    choices_free(&edited);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int file = memfd_create("points", 0);
    FUZZ_REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size);
    choices set;
    if (load(&set, file)) {
        check_order(&set);
        check_written(&set);
        check_edited(&set);
    }
    choices_free(&set);
    close(file);
    return 0;
}
