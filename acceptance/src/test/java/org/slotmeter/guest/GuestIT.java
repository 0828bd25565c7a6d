package org.slotmeter.guest;

import org.junit.platform.suite.api.ConfigurationParameter;
import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** The tests in the lab VM. They share it and one installation, so they run in one JVM and in order. */
@Suite(failIfNoTests = false)
@SelectPackages("org.slotmeter.acceptance.node")
@IncludeClassNamePatterns(".*IT")
@ConfigurationParameter(
        key = "junit.jupiter.testclass.order.default",
        value = "org.junit.jupiter.api.ClassOrderer$OrderAnnotation")
class GuestIT {}
