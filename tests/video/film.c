#include "tests/video/film.h"

#include "tests/library/harness.h"
#include "tests/support/scratch.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NAME_BYTES = 32 };

picture film_frame(int index)
{
    return moved_texture(FILM_WIDTH, FILM_HEIGHT, 1, (motion){.zoom = 1, .shift = {(float)index, 0}});
}

static void close_file(void *file)
{
    fclose(file);
}

const char *film_write(int missing_bytes)
{
    FILE *file = fdopen(memfd_create("film", MFD_CLOEXEC), "w");
    require(file, "cannot make a file");
    scratch_defer(close_file, file);
    fprintf(file, "YUV4MPEG2 W%d H%d F%d:1 Ip A1:1 Cmono\n", FILM_WIDTH, FILM_HEIGHT, FILM_FPS);
    for (int i = 0; i < FILM_FRAMES; i++) {
        fputs("FRAME\n", file);
        fwrite(film_frame(i).pixels, FILM_WIDTH, FILM_HEIGHT, file);
    }
    require(fflush(file) == 0 && ftruncate(fileno(file), ftell(file) - missing_bytes) == 0, "cannot write a file");
    char *name = scratch_alloc(NAME_BYTES, 1);
    snprintf(name, NAME_BYTES, "/dev/fd/%d", fileno(file));
    return name;
}
