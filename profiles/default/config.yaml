cores: all
show-failed-logs: true
rerun-incomplete: true
scheduler: greedy
