<?xml version="1.0" encoding="utf-8"?>
<s:Envelope xmlns:s="urn:envelope"><s:Body><shows total="3">
  <show id="1"><title>The Paper Lanterns</title><start>2027-01-16T20:30:00Z</start><tag>folk</tag><tag>brass</tag></show>
  <show id="2"><title><![CDATA[Quiz <i>Night</i>]]></title><start>2027-01-17</start><link href="/quiz"/></show>
  <show id="3"><title>Copper &amp; Tin</title><price currency="EUR">14</price></show>
</shows></s:Body></s:Envelope>
