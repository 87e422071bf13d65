executable('paper-experiment', 'paper_experiment.c', 'pgm.c', dependencies: support_dep, build_rpath: '$ORIGIN')
