"""One file per page: from results and options to numbers, a chart and a finding."""
