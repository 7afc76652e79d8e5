<testsuites name="pytest tests"><testsuite name="pytest" tests="6" failures="3" errors="1" skipped="0">
<testcase classname="m" name="a"/>
<testcase classname="m" name="b"><failure message="row 1"/><failure message="shape"/><failure message="contains 2 failed subtests"/></testcase>
<testcase classname="m" name="a"/>
<testcase classname="m" name="b"><error message="failed on teardown with &quot;Failed: Timeout &gt;1s&quot;"/></testcase>
<system-out>log</system-out></testsuite></testsuites>
