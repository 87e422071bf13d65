/* scaling [MEGAPIXELS]: how extraction's time and memory grow with the pixels, up to so many, and with the features.
 * Inputs and results stay on the device. Each time is a median by the host's clock. */
#include "benchmarks/timing.h"
#include "tests/support/retouch.h"
#include "tests/support/scratch.h"

#include <stdio.h>

enum { RUNS = 5 };

/* Noise keeps the tiles' features from tying. */
static picture wide_texture(int width, int height)
{
    return roughen_picture(tile_picture(texture_picture(1009, 997, 1), width, height), 3, 1);
}

static void print_row(siftcu_context *context, const char *name, picture source, int max_features)
{
    const extraction_cost cost = time_extraction(context, source, max_features, RUNS);
    printf("| %s | %dx%d | %d | %.3f | %.0f |\n", name, source.width, source.height, cost.features, cost.ms,
           (double)cost.bytes / 1e6);
}

int main(int argc, char **argv)
{
    static const int sizes[][2] = {{1920, 1080}, {6080, 3420}, {18816, 10584}};
    const double most_pixels = argc > 1 ? 1e6 * strtod(argv[1], NULL) : SIFTCU_MAX_PIXELS;
    siftcu_context *context;
    check(siftcu_context_create(&context, NULL, &failure));
    printf("On %s\n\n", siftcu_context_describe(context)->name);
    printf("| Picture | Size | Features | Extraction, ms | Memory, MB |\n|---|---|--:|--:|--:|\n");
    for (int i = 0, features = 4000; i < 3 && sizes[i][0] * sizes[i][1] <= most_pixels; i++, features *= 10) {
        const picture texture = wide_texture(sizes[i][0], sizes[i][1]);
        print_row(context, "Texture", texture, 4000);
        if (i > 0)
            print_row(context, "Texture", texture, features);
        print_row(context, "Texture, all kept", texture, 0);
        print_row(context, "Identical dots", dot_picture(sizes[i][0], sizes[i][1], 16), features);
        scratch_release();
    }
    siftcu_context_destroy(context);
    return EXIT_SUCCESS;
}
