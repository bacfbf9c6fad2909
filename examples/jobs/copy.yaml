# Two versions go to another cube, where each replaces what was there.
job: copy
instance: demo
param_set_mdx_list: ["{[Version].[Actual], [Version].[Plan]}"]
data_mdx_template: |
  SELECT {[Measure].Members} ON COLUMNS,
         {[Period].Members} * {[Region].Members} * {[Product].Members} ON ROWS
  FROM [Sales]
  WHERE ([Version].[$Version])
skip_zeros: true
skip_consolidated_cells: true
target_cube_name: Sales Archive
clear_param_templates: ["{[Version].[$Version]}"]
verify: true
max_workers: 2
