GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0
# The seed of the property tests; 0 draws a fresh one.
export RAPID_SEED ?= 1

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build dist demo test lint bench fuzz

build:
	CGO_ENABLED=0 go build -trimpath -o bin/qpolicy ./cmd/qpolicy

# Archives, packages and checksums: see docs/installing.md. Packages take their files' modes from the disk.
dist:
	umask 022 && CGO_ENABLED=0 go run ./cmd/qpolicy/packaging $(PLATFORMS)

# The broken sites must fail, and with status 1.
demo: build
	bin/qpolicy check examples/broken; test $$? = 1
	bin/qpolicy check examples/slurm; test $$? = 1
	bin/qpolicy check examples/campus
	bin/qpolicy test examples/campus
	bin/qpolicy build examples/campus -o out/campus
	bin/qpolicy explain examples/campus -- -l nodes=2:ppn=14,walltime=48:00:00
	bin/qpolicy simulate examples/campus --jobs examples/campus/jobs.csv

# The golden cases build the binary themselves, which Go's test cache cannot see.
test:
	go test -count=1 ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...

bench:
	go test -run '^$$' -bench . -benchmem -timeout 3h ./...

# Each fuzz target in turn. What one finds is saved in its package's testdata, where "make test" runs it.
FUZZTIME ?= 2m
fuzz:
	@mkdir -p bin; grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ target; do \
		echo "$$target"; \
		for try in 1 2 3; do \
			go test "$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x 2>&1 | tee bin/fuzz.log; \
			grep -qx ' *context deadline exceeded' bin/fuzz.log && ! grep -q 'Failing input' bin/fuzz.log || break; \
		done; \
		grep -q '^ok' bin/fuzz.log || exit; \
	done
