<?xml version="1.0"?>
<testsuites><testsuite name="s" tests="3" failures="1">
<testcase classname="a.b" name="t[1]" time="0,5"><failure message="AssertionError: no">def t():
&gt; assert 0
E  AssertionError</failure></testcase>
<testcase classname="a.b" name="u"><skipped message="later"/><system-out><![CDATA[<x>]]></system-out></testcase>
<testcase name="v" status="run"><flakyFailure message="Timeout"/></testcase><!-- c -->
<testcase classname="a.b" name="v"><error message="failed on teardown with x"/></testcase>
</testsuite></testsuites>
