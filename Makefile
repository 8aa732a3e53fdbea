export CGO_ENABLED = 0
LINT = go tool -modfile=tools/go.mod golangci-lint

.PHONY: build test lint

build:
	go build -o bin/hone ./cmd/hone

test:
	go test ./...

lint:
	$(LINT) run ./...
