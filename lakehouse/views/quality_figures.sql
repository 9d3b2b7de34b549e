SELECT reported_at, section, subject, name, cohort, value, cases
FROM stored_quality_figures
