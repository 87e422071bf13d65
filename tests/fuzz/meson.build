# Each target, NAME.c, with the sources that it tests.
fuzz_targets = {
  'command_line': files(
    '../../app/command_line.c', '../../app/option_table.c', '../../app/option_values.c', '../../app/printable.c',
    '../../app/spelling.c',
  ),
  'decimal': [],
  'exif': files('../../app/colmap/exif.c'),
  'image_header': files('../../video/image_header.c', '../../video/tiff.c'),
  'nal': files('../../video/nal.c'),
  'timeline': files('../../video/timeline.c'),
  'truncation': files('../../video/truncation.c'),
}

libfuzzer_args = ['-g', '-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all']
foreach name, tested : fuzz_targets
  test('fuzz ' + name,
    executable('fuzz-' + name, name + '.c', 'driver.c', tested, dependencies: app_deps),
    suite: 'fuzz',
    timeout: 120,
  )
  if cc.get_id() == 'clang'
    executable('libfuzzer-' + name, name + '.c', tested,
      dependencies: app_deps,
      c_args: libfuzzer_args,
      link_args: libfuzzer_args,
      build_by_default: false,
    )
  endif
endforeach
