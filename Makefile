.PHONY: build test

build:
	go build -o bin/ ./cmd/...

test:
	go test -timeout 30m ./...

DIST = dist
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
COMMANDS = evalvet evalrun

.PHONY: dist example test-install test-golangci test-recipes

dist:
	go run ./internal/dist -out '$(DIST)' -platforms '$(PLATFORMS)' -commands '$(COMMANDS)'

test-install:
	go mod download
	go test -count=1 -timeout 30m ./internal/dist -install

# The build may raise the test module's versions to ours, so it works on a copy of its go.mod.
test-golangci: GOLANGCI = analyzers/golangci/testdata/golangci-lint
test-golangci:
	mkdir -p bin/golangci-module
	cp $(GOLANGCI)/go.mod $(GOLANGCI)/go.sum bin/golangci-module
	go build -C $(GOLANGCI) -mod=mod -modfile '$(CURDIR)/bin/golangci-module/go.mod' -buildvcs=false -o '$(CURDIR)/bin/golangci-lint' .
	go test -count=1 ./analyzers/golangci -golangci-lint '$(CURDIR)/bin/golangci-lint'

test-recipes:
	actionlint examples/ci/github-*.yml

example:
	go build -o bin/ ./cmd/evalvet
	sh examples/pull-request/run.sh '$(CURDIR)/bin/evalvet'

.PHONY: bench

# BENCH_DIRS names git checkouts of Go modules. BENCH_ONLY and BENCH_PEERS narrow the run.
bench:
	go build -o bin/ ./cmd/evalvet
	go run ./internal/bench -only '$(BENCH_ONLY)' -peers '$(BENCH_PEERS)' $(BENCH_DIRS)

.PHONY: test-live bench-harness

# Needs LIVE_BASE_URL and LIVE_MODEL; LIVE_API_KEY, LIVE_JUDGE_MODEL, LIVE_PROVIDER and LIVE_API are optional.
test-live:
	EVALRUN_TEST_LIVE=1 go test -count=1 -v -run '^TestLive$$' ./harness/provider

bench-harness:
	go test -run '^$$' -bench . -benchtime 3x ./cmd/evalrun

.PHONY: test-claude-code

# Runs the real program against a mock model, in a network namespace with only loopback. It needs Linux and npm.
CLAUDE_CODE_VERSION = latest
test-claude-code:
	npm install --no-save --ignore-scripts --prefix bin/claude-code @anthropic-ai/claude-code@$(CLAUDE_CODE_VERSION)
	node bin/claude-code/node_modules/@anthropic-ai/claude-code/install.cjs
	go test -count=1 -v -exec 'unshare --map-root-user --net' -run '^TestRealClaudeCode' ./harness -claude-code '$(CURDIR)/bin/claude-code/node_modules/.bin'

.PHONY: test-container

# Needs Docker or Podman, and a local IMAGE with a POSIX shell.
test-container:
	go test -count=1 -v -run '^TestRealContainer$$' ./harness -sandbox-image '$(IMAGE)'
