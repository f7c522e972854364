<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="stored &lt;run&gt;" tests="10" failures="2" errors="1">
  <testsuite name="stored &lt;run&gt;" tests="10" failures="2" errors="1">
    <testcase classname="a.capitals" name="capitals/fr" time="0.000"></testcase>
    <testcase classname="a.capitals" name="capitals/fr (repeat 2)" time="0.000"></testcase>
    <testcase classname="b.capitals" name="capitals/fr" time="0.000"></testcase>
    <testcase classname="b.capitals" name="capitals/fr (repeat 2)" time="0.000"></testcase>
    <testcase classname="a.capitals" name="capitals/pe" time="0.000">
      <failure message="contains failed: the answer does not contain &#34;Lima&#34; llm_judge failed: &lt;/script&gt; | *odd* @team [31m">contains failed: the answer does not contain &#34;Lima&#34;&#xA;llm_judge failed: &lt;/script&gt; | *odd* @team �[31m</failure>
      <system-out>&lt;/script&gt;&lt;img src=x onerror=&#34;document.title=&#39;broken&#39;&#34;&gt; | *Cusco* @team</system-out>
    </testcase>
    <testcase classname="a.capitals" name="capitals/pe (repeat 2)" time="0.000">
      <failure message="contains failed: the answer does not contain &#34;Lima&#34; llm_judge failed: &lt;/script&gt; | *odd* @team [31m">contains failed: the answer does not contain &#34;Lima&#34;&#xA;llm_judge failed: &lt;/script&gt; | *odd* @team �[31m</failure>
      <system-out>&lt;/script&gt;&lt;img src=x onerror=&#34;document.title=&#39;broken&#39;&#34;&gt; | *Cusco* @team</system-out>
    </testcase>
    <testcase classname="b.capitals" name="capitals/pe" time="0.000"></testcase>
    <testcase classname="b.capitals" name="capitals/pe (repeat 2)" time="0.000"></testcase>
    <testcase classname="b.refund" name="refund/1" time="0.000"></testcase>
    <testcase classname="a.refund" name="refund/1" time="0.000">
      <error message="the subject failed: HTTP 404: no scripted reply matches">the subject failed: HTTP 404: no scripted reply matches</error>
    </testcase>
  </testsuite>
</testsuites>
