<?xml version="1.0" encoding="UTF-8"?>
<document xmlns="urn:hl7-org:v3">
  <id root="00000000-0000-4000-8000-000000000011"/>
  <code code="34391-3" codeSystem="2.16.840.1.113883.6.1" displayName="HUMAN PRESCRIPTION DRUG LABEL"/>
  <title>FICTIVA (examplamide) tablets: a fictional example</title>
  <effectiveTime value="20260301"/>
  <setId root="00000000-0000-4000-8000-000000000001"/>
  <versionNumber value="2"/>
  <author><assignedEntity><representedOrganization><name>Fictional Sponsor</name></representedOrganization></assignedEntity></author>
  <component><structuredBody>
    <component><section>
      <code code="48780-1" codeSystem="2.16.840.1.113883.6.1" displayName="SPL product data elements section"/>
      <subject><manufacturedProduct><manufacturedProduct>
        <name>Fictiva</name>
        <formCode displayName="TABLET"/>
        <asEntityWithGeneric><genericMedicine><name>examplamide</name></genericMedicine></asEntityWithGeneric>
        <ingredient classCode="ACTIB">
          <quantity><numerator value="10" unit="mg"/><denominator value="1" unit="1"/></quantity>
          <ingredientSubstance><name>EXAMPLAMIDE</name></ingredientSubstance>
        </ingredient>
      </manufacturedProduct></manufacturedProduct></subject>
    </section></component>
    <component><section>
      <code code="34067-9" codeSystem="2.16.840.1.113883.6.1" displayName="INDICATIONS &amp; USAGE SECTION"/>
      <title>1 INDICATIONS AND USAGE</title>
      <text><paragraph>Fictiva is an invented drug that reduces the risk of relapse in imaginary fever.</paragraph></text>
    </section></component>
    <component><section>
      <code code="34068-7" codeSystem="2.16.840.1.113883.6.1" displayName="DOSAGE &amp; ADMINISTRATION SECTION"/>
      <title>2 DOSAGE AND ADMINISTRATION</title>
      <text><list><item>Adults: 10 mg orally once daily</item><item>Children: 5 mg orally once daily</item></list></text>
    </section></component>
    <component><section>
      <code code="34084-4" codeSystem="2.16.840.1.113883.6.1" displayName="ADVERSE REACTIONS SECTION"/>
      <title>6 ADVERSE REACTIONS</title>
      <text><table>
        <caption>Table 1. Adverse reactions (%)</caption>
        <thead><tr><th>Reaction</th><th>Fictiva (N=600)</th><th>Placebo (N=600)</th></tr></thead>
        <tbody>
          <tr><td>Nausea</td><td>12</td><td>6</td></tr>
          <tr><td>Dizziness<footnote>Includes vertigo.</footnote></td><td>10</td><td>7</td></tr>
        </tbody>
      </table></text>
    </section></component>
  </structuredBody></component>
</document>
