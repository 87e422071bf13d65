vlfeat_dep = cc.find_library('vl', has_headers: 'vl/sift.h')

support_dep = declare_dependency(
  link_with: static_library('support', 'feature_set.c', 'picture.c', 'retouch.c', 'scratch.c', 'vlfeat.c',
    dependencies: [siftcu_dep, maths_dep, vlfeat_dep],
  ),
  dependencies: [siftcu_dep, maths_dep, vlfeat_dep],
)
