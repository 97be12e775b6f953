<rss><channel><language>en</language>
<item><title>16 Jan 2027 20:30 - The Lanterns - Main Hall</title><description>Tickets: €12 at the door&lt;br&gt;Genre: folk</description></item>
<item><title>17 Jan 2027 19:00 - Copper - Cellar</title><description>Genre: jazz&lt;br&gt;Tickets: €8 at the door</description></item>
<item><title>18 Jan 2027 21:00 – Quiz Night – Cellar</title><description>Bring a pen.</description></item>
<item><title>19 Jan 2027 - Record Fair - Main Hall</title><description>genre: market</description></item>
<item><title>20 Jan 2027 20:00 - Bloom - Album Launch - Roof</title><description>Tickets: €15 at the door</description></item>
<item><title>21 Jan 2027 18:00 - Closed for a private party - Cellar</title><description></description></item>
<item><title>22 Jan 2027 18:00 - Closed for a private party - Cellar</title><description></description></item>
<item><title>New: 23 Jan 2027 20:15 - Velvet Semaphore - Main Hall</title><description>Tickets: €9.50 online&lt;br&gt;Genre: pop</description></item>
<item><title>24 Jan 2027 20:00 - Open Stage - Cellar</title><description>Tickets: ask us</description></item>
<item><title>The box office is closed</title><description></description></item>
<item><title>25 Jan 2027 20:00 - Northbound Freight - Main Hall</title><description>Tickets: €20 at the door&lt;br&gt;Genre: rock</description></item>
</channel></rss>
