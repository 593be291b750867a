<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented cases, cut down to the elements that adestream reads. -->
<ichicsr lang="en">
  <safetyreport>
    <safetyreportid>XX-EXAMPLE-0001</safetyreportid>
    <patient>
      <summary>
        <narrativeincludeclinical>A 63-year-old woman had tendon pain after four days of ciprofloxacin 500 mg. Her temperature was 37 °C.</narrativeincludeclinical>
      </summary>
    </patient>
  </safetyreport>
  <safetyreport>
    <safetyreportid>XX-EXAMPLE-0002</safetyreportid>
    <patient>
      <summary>
        <narrativeincludeclinical>A man on methotrexate was hospitalized with neutropenia (count &lt; 500).</narrativeincludeclinical>
      </summary>
    </patient>
  </safetyreport>
</ichicsr>
