/* It is still SIFT: agreement with VLFeat. */
#include "tests/library/calls.h"
#include "tests/library/suites.h"
#include "tests/support/vlfeat.h"

static const float contrast = 0.005f;

/* Bins in a wrong order give a cosine of 0.75 at best. */
START_TEST(classic_features_agree_with_vlfeat)
{
    const picture source = _i ? shape_picture(321, 243, 1) : texture_picture(400, 300, 1);
    const agreement a =
        compare_features(vlfeat_extract(source, contrast), extract_once(params_like_vlfeat(contrast), source));
    require(a.found >= 0.9f && a.cosine >= 0.99f && a.offset < 0.05f && a.aligned >= 0.8f, "%s", a.text);
}
END_TEST

static siftcu_features take_roots(siftcu_features classic)
{
    uint8_t *roots = scratch_alloc(classic.count, SIFTCU_DESCRIPTOR_BYTES);
    for (int i = 0; i < classic.count; i++) {
        const uint8_t *bytes = descriptor_of(classic, i);
        double sum = 0.0;
        for (int j = 0; j < SIFTCU_DESCRIPTOR_BYTES; j++)
            sum += bytes[j];
        for (int j = 0; j < SIFTCU_DESCRIPTOR_BYTES; j++)
            roots[i * SIFTCU_DESCRIPTOR_BYTES + j] = (uint8_t)lrint(fmin(512.0 * sqrt(bytes[j] / sum), UINT8_MAX));
    }
    classic.descriptors = roots;
    return classic;
}

START_TEST(descriptors_match_vlfeats_across_a_quarter_turn)
{
    const picture source = texture_picture(320, 240, 2);
    siftcu_extractor_params params = params_like_vlfeat(contrast);
    params.descriptor = _i;
    const siftcu_features ours = extract_once(params, turn_picture(source)), classic = vlfeat_extract(source, contrast);
    const siftcu_features theirs = params.descriptor == SIFTCU_DESCRIPTOR_ROOT ? take_roots(classic) : classic;
    const siftcu_match *matches = match_once(theirs, ours);
    int right = 0, wrong = 0;
    for (int i = 0; i < theirs.count; i++) {
        if (matches[i].index < 0)
            continue;
        const siftcu_keypoint from = theirs.keypoints[i], to = ours.keypoints[matches[i].index];
        const bool near = hypotf(to.x - ((float)(source.height - 1) - from.y), to.y - from.x) < 2.0f;
        right += near;
        wrong += !near;
    }
    require(right >= 0.75 * theirs.count && wrong <= 0.02 * right, "%d right and %d wrong, of %d", right, wrong,
            theirs.count);
}
END_TEST

void add_vlfeat_suite(void)
{
    begin_suite("vlfeat");
    add_test(ON_BOTH, classic_features_agree_with_vlfeat, 2);
    add_test(ON_BOTH, descriptors_match_vlfeats_across_a_quarter_turn, 2);
}
