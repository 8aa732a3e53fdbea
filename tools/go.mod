module hone/tools

go 1.26.8
