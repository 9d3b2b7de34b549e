<?xml version="1.0" encoding="UTF-8"?>
<PubmedArticleSet>
  <PubmedArticle>
    <MedlineCitation Status="MEDLINE" Owner="NLM">
      <PMID Version="1">999999901</PMID>
      <DateRevised><Year>2026</Year><Month>03</Month><Day>01</Day></DateRevised>
      <Article PubModel="Print">
        <Journal>
          <JournalIssue CitedMedium="Internet"><PubDate><Year>2025</Year></PubDate></JournalIssue>
          <Title>Journal of Fictional Examples</Title>
        </Journal>
        <ArticleTitle>Examplamide in imaginary fever: a fictional randomized trial.</ArticleTitle>
        <Abstract>
          <AbstractText Label="METHODS">We assigned 1200 invented adults with imaginary fever to examplamide 10 mg daily or placebo.</AbstractText>
          <AbstractText Label="RESULTS">Fewer patients relapsed with examplamide than with placebo (hazard ratio 0.70, 95% CI 0.56 to 0.88; <i>P</i>=0.002).</AbstractText>
        </Abstract>
        <Language>eng</Language>
        <DataBankList>
          <DataBank>
            <DataBankName>ClinicalTrials.gov</DataBankName>
            <AccessionNumberList><AccessionNumber>NCT99999901</AccessionNumber></AccessionNumberList>
          </DataBank>
        </DataBankList>
        <PublicationTypeList><PublicationType UI="D016449">Randomized Controlled Trial</PublicationType></PublicationTypeList>
      </Article>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">999999901</ArticleId>
        <ArticleId IdType="pmc">PMC999999901</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
</PubmedArticleSet>
