# What any program that reports and writes as siftcu does must link.
reporting_sources = files('interrupt.c', 'option_values.c', 'printable.c', 'report.c')
app_sources += reporting_sources + files('command_line.c', 'option_table.c', 'progress.c', 'spelling.c')
