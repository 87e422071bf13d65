test('a program of 0.1.0',
  executable('released-caller', 'released_caller.c', dependencies: maths_dep, link_with: libsiftcu),
  suite: 'library',
)
