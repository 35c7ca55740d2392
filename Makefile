VERSION := $(shell cat VERSION)
MODULE  := github.com/shoot-care/gardener-extension-shoot-care
LDFLAGS := -X $(MODULE)/internal/version.Version=$(VERSION)
TOOLS   := bin/tools

CONTROLLER_GEN := $(TOOLS)/controller-gen-v0.21.0

# Go's test cache cannot see that the operator has changed, and most parallel tests only wait.
# Binaries that are kept are not linked again until they change.
TEST_FLAGS := -count=1 -parallel=8 -timeout=30m -ldflags=-s -o bin/test/

# The landscape runs this binary, so that no test builds it again.
export SHOOT_CARE_BINARY := $(CURDIR)/bin/gardener-extension-shoot-care

.PHONY: build tools demo sandbox test test-unit test-install test-faults test-browser test-kubelet test-race soak fuzz bench bench-landscape lint generate check-generate dist clean

build: ## the operator and the command line, also as a kubectl plugin, in bin/
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...
	ln -sf shootcare bin/kubectl-shootcare
	cp cmd/shootcare/kubectl_complete-shootcare bin/

tools: ## the servers of the test landscape, in bin/tools
	hack/tools.sh

demo: build tools ## a shoot fails and is repaired, on real API servers
	go run ./test/demo

sandbox: ## the same landscape, left running for you to break; CONFIG names a ControllerConfiguration
	$(if $(CONFIG),@go run ./test/sandbox -check -config '$(CONFIG)')
	@$(MAKE) --no-print-directory build tools
	go run ./test/sandbox $(if $(CONFIG),-config '$(CONFIG)')

# This spends memory on making the linker and the API servers collect less often.
test test-install test-faults test-browser bench: export GOGC := 250
# Property-based tests make the same choices in every run, unless this is changed.
test test-unit: export RAPID_SEED ?= 1

test-unit: ## the tests that need no server; UNIT_FLAGS=-race adds the race detector
	go test -timeout=30m -ldflags=-s $(UNIT_FLAGS) $$(go list ./... | grep -v '^$(MODULE)/test/')
	$(if $(UNIT_FLAGS),go test -ldflags=-s ./pkg/gate)

test: build tools test-unit ## every test
	hack/tools.sh promtool alertmanager
	go test $(TEST_FLAGS) -p 3 -skip TestHostileTenants ./test/...
	go test $(TEST_FLAGS) -run TestHostileTenants ./test/faults/limits

test-install: build tools ## installation by Gardener's own installer
	go test $(TEST_FLAGS) ./test/install/...

# SCREENSHOTS names a directory for a picture of every view.
test-browser: build tools ## the web pages in a real Chromium, which must be on the path
	$(if $(SCREENSHOTS),SCREENSHOTS='$(abspath $(SCREENSHOTS))') go test -tags browser $(TEST_FLAGS) ./test/browser

test-race: tools ## the controllers' tests, with the race detector in the operator too
	go build -race -o bin/race/ ./cmd/gardener-extension-shoot-care
	go test -race ./internal/controller/... ./internal/observe/...
	SHOOT_CARE_BINARY=$(CURDIR)/bin/race/gardener-extension-shoot-care GORACE=halt_on_error=1 \
		go test $(TEST_FLAGS) ./test/care ./test/remediation ./test/notify

PLANES ?= 4
SOAK ?= 20m
SEED ?= $(shell date +%s)

test-faults: build tools ## a short, seeded run of injected faults, and hostile tenants
	go test $(TEST_FLAGS) -p 1 -v ./test/faults/...

# FAULTS is a regular expression that chooses tests by name. Without it all of them run.
test-kubelet: ## real faults of a control plane under a real kubelet; needs root
	@test/kubelet/isolate.sh true
	$(MAKE) build tools
	hack/tools.sh kubelet containerd containerd-shim-runc-v2 ctr runc
	go test -c -tags kubelet -ldflags=-s -o bin/test/ ./test/kubelet
	cd test/kubelet && ./isolate.sh ../../bin/test/kubelet.test -test.v -test.timeout=1h -test.parallel=$(PLANES) -test.run='/$(value FAULTS)'

soak: build tools ## random faults for SOAK (20m); SEED repeats a run's choices
	go test -timeout 0 -count=1 -v ./test/faults -soak $(SOAK) -seed $(SEED) -period 10s -allowance 30s

FUZZ_TIME ?= 2m

# Only our own packages report coverage. go test -fuzz would first compile Kubernetes and Gardener anew.
fuzz: ## the readers of dumps and logs, and both configurations, for FUZZ_TIME (2m) each
	go test -c -gcflags='$(MODULE)/...=-d=libfuzzer' -o bin/fuzz/ ./internal/observe/dump ./pkg/health/logs ./pkg/config
	cd internal/observe/dump && $(call FUZZ,dump,FuzzParse)
	cd pkg/health/logs && $(call FUZZ,logs,FuzzRead)
	cd pkg/config && $(call FUZZ,config,FuzzDecodeOwner) && $(call FUZZ,config,FuzzDecodeOperator)

FUZZ = $(CURDIR)/bin/fuzz/$(1).test -test.run='^$$' -test.fuzz=$(2) -test.fuzztime=$(FUZZ_TIME) -test.fuzzminimizetime=1s -test.fuzzcachedir=$(CURDIR)/bin/fuzz/corpus

bench: build tools ## a full seed beside Gardener's own loop, in bin/bench.json
	go run ./test/bench

bench-landscape: ## the command line and the web view on 40 mock seeds
	go test -ldflags=-s -timeout=30m -run - -bench . -benchtime 5x ./test/scale

lint: ## golangci-lint and go vet, on tests too
	hack/tools.sh golangci-lint
	$(TOOLS)/golangci-lint run ./...
	go vet -tags kubelet,browser ./...

$(CONTROLLER_GEN):
	GOBIN=$(CURDIR)/$(TOOLS) go install sigs.k8s.io/controller-tools/cmd/controller-gen@$(subst $(TOOLS)/controller-gen-,,$@)
	mv $(TOOLS)/controller-gen $@

generate: $(CONTROLLER_GEN) tools ## deep copies, CRDs, the registration and the reference pages
	$(CONTROLLER_GEN) object crd paths=./pkg/apis/... output:crd:dir=pkg/apis/care/v1alpha1/crds
	go run ./hack/release generate
	go run ./hack/docgen

check-generate: ## fails if a generated file is not current
	hack/check-generate.sh

PLATFORMS ?= linux/amd64 darwin/arm64

dist: ## a release in dist/, for PLATFORMS
	LDFLAGS='$(LDFLAGS)' hack/dist.sh $(PLATFORMS)

clean:
	rm -rf bin dist
