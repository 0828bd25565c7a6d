MVN := mvn -B --no-transfer-progress
SLOTMETER := packaging/target/slotmeter/bin/slotmeter
TEST_PACKAGES := gcc libc6-dev postgresql openssl util-linux mount prometheus-alertmanager
NODE_PACKAGES := gcc libc6-dev mmdebstrap debian-archive-keyring qemu-system-x86 qemu-utils e2fsprogs openssh-client

# Runs the tests of the shipped program that have a tag, and no others.
shipped = $(MVN) verify -Dquick -Dunit.skip -Dshipped.tests=$(1)

.PHONY: check-classads build demo test test-node accuracy bench faults golden format clean

build:
	$(MVN) -q package -Dquick -DskipTests

demo: build
	@$(SLOTMETER) demo

test:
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

bench: build
	@packaging/need $(TEST_PACKAGES)
	packaging/bench/collector

faults:
	@packaging/need $(TEST_PACKAGES)
	packaging/bench/faults

golden:
	$(call shipped,golden) -q -Dgolden.rewrite

format:
	$(MVN) -q spotless:apply

clean:
	$(MVN) -q clean
