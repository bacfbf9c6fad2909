#pragma once

#include <tm1flow/cells.hpp>
#include <tm1flow/client.hpp>
#include <tm1flow/config.hpp>
#include <tm1flow/copy_job.hpp>
#include <tm1flow/csv.hpp>
#include <tm1flow/error.hpp>
#include <tm1flow/export_job.hpp>
#include <tm1flow/import_job.hpp>
#include <tm1flow/job_file.hpp>
#include <tm1flow/job_options.hpp>
#include <tm1flow/mapping.hpp>
#include <tm1flow/plan.hpp>
#include <tm1flow/query_options.hpp>
#include <tm1flow/report.hpp>
