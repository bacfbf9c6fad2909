# A year of actuals, a file for each month, in the form that a German Excel expects.
job: export
instance: demo
param_set_mdx_list: ["{[Period].[Period].[2024].Children}"]
data_mdx_template: |
  SELECT {[Measure].[Measure].Members} ON COLUMNS,
         {[Region].[Region].Members} * {[Product].[Product].Members} ON ROWS
  FROM [Sales]
  WHERE ([Version].[Version].[Actual], [Period].[Period].[$Period])
skip_zeros: true
skip_consolidated_cells: true
use_blob: true
max_workers: 12
target_csv_output_dir: exports
delimiter: ";"
decimal: ","
