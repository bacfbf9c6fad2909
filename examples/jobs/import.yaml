# Each region's file replaces that region's plan.
job: import
instance: demo
target_cube_name: Sales
source_directory: imports
source_csv_file_name: ${Region}_Sales.csv
param_set_mdx_list: ["{[Region].[US], [Region].[EU], [Region].[AP]}"]
clear_param_templates: ["{[Version].[Plan]}", "{[Region].[$Region]}"]
max_workers: 3
