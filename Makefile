export CGO_ENABLED = 0

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
DATA      ?= ../shared/data
FUZZTIME  ?= 30s
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

STAMP     = -buildvcs=false -ldflags '-s -w -X main.version=$(VERSION)'
LINT      = go tool -modfile=tools/go.mod golangci-lint
CONCURRENT = ^[[:space:]]*go [[:alpha:]]|\.Go\(|AfterFunc\(|"hone/internal/parallel"
CHECKSUM  = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

.PHONY: build demo install test test-race lint check-real test-browser test-live bench fuzz dist

build:
	go build $(STAMP) -o bin/hone ./cmd/hone

demo: build
	bin/hone demo

# Installs into $GOBIN, or ~/go/bin.
install:
	go install $(STAMP) ./cmd/hone

test:
	go test ./...

# Every package that starts goroutines, in its code or its tests. The race detector needs cgo, and so a C compiler.
test-race:
	CGO_ENABLED=1 go test -race -timeout 1h $$(grep -rlE --include '*.go' '$(CONCURRENT)' . | xargs -n 1 dirname | sort -u)

lint:
	$(LINT) run ./...

# Checks known results on the real HealthBench files in the folder DATA.
check-real:
	HONE_REAL_DATA="$$(cd '$(DATA)' && pwd)" && export HONE_REAL_DATA && go test -tags real -run Real ./...

# Needs Chromium.
test-browser:
	go test -tags browser ./report/...

# Needs real model servers: see docs/models.md.
test-live:
	HONE_REAL_DATA="$$(cd '$(DATA)' && pwd)" && export HONE_REAL_DATA && go test -tags live -count 1 -timeout 2h -v ./internal/live/...

bench:
	go test -p 1 -run '^$$' -bench . -timeout 1h ./...

# Runs every fuzz target for FUZZTIME. Go fuzzes one at a time.
fuzz:
	@grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z0-9_]*' . | while IFS=': ' read -r file _ target; do \
		echo "$$file: $$target"; \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) "$$(dirname "$$file")" || exit; \
	done

# Writes a static binary for each platform, with the committed docs, and the archives' checksums.
dist:
	rm -rf dist
	mkdir dist
	@for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		name=hone-$(VERSION)-$$os-$$arch binary=dist/hone format=tar.gz; \
		if [ $$os = windows ]; then binary=dist/hone.exe format=zip; fi; \
		echo "dist/$$name.$$format"; \
		GOOS=$$os GOARCH=$$arch go build -trimpath $(STAMP) -o $$binary ./cmd/hone && \
		git -c tar.umask=022 archive -o dist/$$name.$$format --prefix=$$name/ --add-file=$$binary HEAD README.md LICENSE docs && \
		rm $$binary || exit; \
	done
	cd dist && $(CHECKSUM) hone-* > SHA256SUMS
