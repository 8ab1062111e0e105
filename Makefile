# `make demo` and `make test` need only Go. The other targets say what else they need.

VERSION := 0.1.0
TARN := bin/tarn
PLATFORM = $(shell go env GOOS)-$(shell go env GOARCH)
GOROOT_DIR = $(shell go env GOROOT)
FUZZTIME ?= 5m
SOAKTIME ?= 10m

# No output holds a path of this machine, and all targets share one set of compiled packages.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

.PHONY: build demo test stress soak lint fuzz bench dist dist-paimon clean

build:
	CGO_ENABLED=0 go build -o $(TARN) ./cmd/tarn

# Indexes the sources and documents that come with Go, and searches them.
demo: build
	mkdir -p build
	$(TARN) index "$(GOROOT_DIR)/src" "$(GOROOT_DIR)/doc" -o build/go.tarn
	$(TARN) search '+"garbage collector" +"write barrier"' build/go.tarn --limit 3

test:
	go test ./...

# The sweeps in full, and the tests of limits and scale.
stress:
	go test -p 1 -tags stress -timeout 2h ./...

# Many goroutines on shared readers, under the race detector. Needs a C compiler.
soak:
	TARN_SOAK=$(SOAKTIME) go test -race -count=1 -timeout 0 -run Soak ./engine ./capi

# Needs golangci-lint. The linters open files by the full paths that they find in caches, so they
# must not share entries with another checkout, as their own cache and Go's under -trimpath do.
lint: export GOFLAGS := $(filter-out -trimpath,$(GOFLAGS))
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/build/lint/cache$(CURDIR)
lint:
	go vet ./...
	golangci-lint run --build-tags peers,stress ./...

fuzz:
	for target in $$(go test ./fuzz -list '^Fuzz' | grep '^Fuzz'); do \
		go test ./fuzz -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x || exit; \
	done

# bench/README.md says what the peers need.
bench:
	$(if $(CORPUS),,$(error name a JSON Lines file or a folder of them: make bench CORPUS=...))
	go run ./bench -corpus "$(CORPUS)" $(if $(QUERIES),-queries "$(QUERIES)") $(BENCHFLAGS)

# The command and its manual. GOOS and GOARCH choose another platform.
dist: export CGO_ENABLED = 0
dist:
	go build -ldflags '-s -w -X main.version=$(VERSION)' -o build/dist/$(PLATFORM)/ ./cmd/tarn
	scripts/dist tarn-$(VERSION)-$(PLATFORM) ./cmd/tarn build/dist/$(PLATFORM)/*

# The C library and the Java plug-in. Needs what "make jar" does.
dist-paimon: jar
	scripts/dist tarn-paimon-$(VERSION)-$(PLATFORM) ./capi $(LIBRARY) bin/paimon_ftindex.h bin/tarn-paimon.jar

clean:
	rm -rf bin build dist

include capi/targets.mk
