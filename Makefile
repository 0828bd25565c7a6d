MVN := mvn -B --no-transfer-progress
SLOTMETER := packaging/target/slotmeter/bin/slotmeter
PACKAGE_TOOLS := rpm unzip
LINT_PACKAGES := shellcheck black flake8
TEST_PACKAGES := gcc libc6-dev postgresql openssl util-linux mount prometheus prometheus-alertmanager \
	chromium chromium-driver fonts-dejavu-core lintian man-db cpio $(PACKAGE_TOOLS)
NODE_PACKAGES := gcc libc6-dev mmdebstrap debian-archive-keyring qemu-system-x86 qemu-utils e2fsprogs openssh-client \
	$(PACKAGE_TOOLS)

# The scripts whose first line names this interpreter.
scripts = $(shell grep -rlE '^.!/.*$(1)$$' .ci packaging/need packaging/package packaging/bench packaging/lab packaging/src)
PYTHON_SCRIPTS = $(call scripts,python3) packaging/bench/harness.py

# Runs the tests of the shipped program that have a tag, and no others.
shipped = $(MVN) verify -Dquick -Dunit.skip -Dshipped.tests=$(1)

.PHONY: build package demo lint test test-node accuracy check-classads bench bench-agent bench-collector faults fuzz soak \
	golden format clean

build:
	$(MVN) -q package -Dquick -DskipTests
	@$(SLOTMETER) prepare || true

package: clean build
	@packaging/need $(PACKAGE_TOOLS)
	packaging/package

demo: build
	@$(SLOTMETER) demo

lint:
	@packaging/need $(LINT_PACKAGES)
	shellcheck $(call scripts,sh)
	black -q --check -l 120 $(PYTHON_SCRIPTS)
	flake8 --max-line-length 120 --extend-ignore E203 $(PYTHON_SCRIPTS)

test: lint
	@packaging/need $(TEST_PACKAGES)
	$(MVN) clean verify

test-node: build
	@packaging/need $(NODE_PACKAGES)
	packaging/lab/with-node $(or $(CGROUP),v2) $(call shipped,node)

accuracy: build
	@packaging/need $(NODE_PACKAGES)
	for version in $(or $(CGROUP),v2 v1); do packaging/lab/with-node $$version $(call shipped,accuracy) || exit; done

# Compares the evaluator with HTCondor's own. PYTHON must have HTCondor's bindings.
check-classads: build
	$(or $(PYTHON),python3) packaging/bench/classad-oracle 50000 $(or $(SEED),2) > packaging/target/classad-oracle.tsv
	$(MVN) -q test -Dquick -pl htcondor -am -Dtest=OracleTest -Dclassad.oracle=$(CURDIR)/packaging/target/classad-oracle.tsv

# One at a time, since each needs the machine to itself. A missed target does not stop the rest.
bench:
	$(MAKE) -k -j1 bench-agent bench-collector

bench-agent: build
	@packaging/need gcc libc6-dev prometheus-process-exporter
	status=0; for each in cost harm scale; do packaging/bench/$$each || status=1; done; exit $$status

bench-collector: build
	@packaging/need $(TEST_PACKAGES)
	packaging/bench/collector

faults:
	@packaging/need $(TEST_PACKAGES)
	packaging/bench/faults

fuzz: build
	packaging/bench/fuzz

soak: build
	packaging/bench/soak

golden:
	$(call shipped,golden) -q -Dgolden.rewrite

format:
	$(MVN) -q spotless:apply
	black -q -l 120 $(PYTHON_SCRIPTS)

clean:
	$(MVN) -q clean
