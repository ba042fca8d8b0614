<?xml version="1.0" encoding="utf-8"?>
<testsuites name="pagewitness" tests="2" failures="1" errors="0" skipped="0" time="0.009">
<testsuite name="pagewitness" tests="2" failures="1" errors="0" skipped="0" time="0.009">
<testcase name="passes" classname="passes.check.yaml" time="0.000" file="passes.check.yaml" />
<testcase name="text [text]" classname="text" time="0.000" file="text"><properties><property name="flags" value="healed, misses 1 fault, UI changed, needs a person" /></properties><failure message="text" type="failed">text:7: text
text
text
problem: text text text (text)</failure><system-out>FAILED text</system-out></testcase>
</testsuite>
</testsuites>
