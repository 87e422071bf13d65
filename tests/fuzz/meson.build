file_reading = files('reports.c', '../../app/pipeline/whole_file.c')

# Each target, NAME.c, with the sources that it tests.
fuzz_targets = {
  'calibration': file_reading + files('../../app/pipeline/camera_file.c'),
  'command_line': files(
    '../../app/cli/command_line.c', '../../app/cli/option_table.c', '../../app/cli/option_values.c', '../../app/cli/printable.c',
    '../../app/cli/spelling.c',
  ),
  'decimal': [],
  'exif': files('../../app/commands/colmap/exif.c'),
  'photographs': files('../../video/demux/photographs.c'),
  'points': file_reading + files(
    '../../app/pipeline/choices.c', '../../app/pipeline/csv_reader.c', '../../app/pipeline/points_file.c',
  ),
  'nal': files('../../video/demux/nal.c'),
  'timeline': files('../../video/demux/timeline.c'),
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
