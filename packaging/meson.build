custom_target('siftcu.1',
  input: 'manual.h2m',
  output: 'siftcu.1',
  command: [
    find_program('help2man'), '--no-info', '--version-string', meson.project_version(), '--include', '@INPUT@',
    '--output', '@OUTPUT@', program,
  ],
  install: true,
  install_dir: get_option('mandir') / 'man1',
)

install_data('completion.bash', rename: 'siftcu', install_dir: get_option('datadir') / 'bash-completion/completions')
install_subdir('../docs', strip_directory: true, install_dir: get_option('datadir') / 'doc/siftcu')
