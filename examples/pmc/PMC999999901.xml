<?xml version="1.0" encoding="UTF-8"?>
<article xmlns:xlink="http://www.w3.org/1999/xlink" article-type="research-article">
  <front>
    <journal-meta><journal-title-group><journal-title>Journal of Fictional Examples</journal-title></journal-title-group></journal-meta>
    <article-meta>
      <article-id pub-id-type="pmcid">PMC999999901</article-id>
      <article-id pub-id-type="pmid">999999901</article-id>
      <title-group><article-title>Examplamide in imaginary fever: a fictional randomized trial</article-title></title-group>
      <pub-date pub-type="epub"><year>2025</year></pub-date>
      <permissions><license xlink:href="https://creativecommons.org/publicdomain/zero/1.0/"/></permissions>
      <abstract><p>In this invented trial, examplamide delayed relapse of imaginary fever and raised serum potassium. Trial registration: NCT99999901.</p></abstract>
    </article-meta>
  </front>
  <body>
    <sec>
      <title>Methods</title>
      <p>Adults with a platelet count above 100 × 10<sup>9</sup>/L took examplamide 10 mg once daily or placebo for up to 24 months.</p>
    </sec>
    <sec>
      <title>Results</title>
      <p>Fewer patients relapsed with examplamide than with placebo (hazard ratio 0.70, 95% CI 0.56 to 0.88; <italic>P</italic>=0.002). <xref ref-type="table" rid="t1">Table 1</xref> lists the adverse events.</p>
      <table-wrap id="t1">
        <label>Table 1</label>
        <caption><p>Adverse events</p></caption>
        <table>
          <thead>
            <tr><th rowspan="2">Event</th><th colspan="2">Patients, n (%)</th></tr>
            <tr><th>Examplamide (N=600)</th><th>Placebo (N=600)</th></tr>
          </thead>
          <tbody>
            <tr><td>Nausea</td><td>72 (12.0)</td><td>36 (6.0)</td></tr>
            <tr><td>Hyperkalaemia<xref ref-type="table-fn" rid="n1">a</xref></td><td>13 (2.2)</td><td>4 (0.7)</td></tr>
          </tbody>
        </table>
        <table-wrap-foot><fn id="n1"><label>a</label><p>Serious events only.</p></fn></table-wrap-foot>
      </table-wrap>
    </sec>
  </body>
</article>
