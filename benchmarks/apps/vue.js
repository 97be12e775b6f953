// A German agenda in Vue. It asks for its shows by POST, twenty at a time, and has a button for more.
import { createApp } from "vue/dist/vue.esm-bundler.js";

createApp({
  data: () => ({ shows: [], cursor: null, hasMore: false }),
  mounted() {
    this.load();
  },
  methods: {
    async load() {
      const body = JSON.stringify({ from: new Date().toISOString().slice(0, 10), after: this.cursor });
      const answer = await fetch("/api/search", { method: "POST", headers: { "Content-Type": "application/json" }, body });
      const { shows, pageInfo } = await answer.json();
      this.shows.push(...shows);
      this.cursor = pageInfo.endCursor;
      this.hasMore = pageInfo.hasNextPage;
    },
    day: (start) => new Date(start).toLocaleDateString("de", { day: "numeric", month: "long", year: "numeric" }),
    hour: (start) => new Date(start).toLocaleTimeString("de", { hour: "2-digit", minute: "2-digit" }),
    euros: (cents) => (cents / 100).toLocaleString("de", { style: "currency", currency: "EUR" }),
  },
  template: `
    <main>
      <h1>Programm</h1>
      <article v-for="show in shows" :key="show.id" class="show" :class="{ full: show.soldOut }">
        <h2 class="title"><a :href="'/shows/' + show.slug">{{ show.title }}</a></h2>
        <div class="date">{{ day(show.start) }}</div>
        <div class="time">{{ hour(show.start) }}</div>
        <div class="location">{{ show.venue.hall }} ({{ show.venue.town }})</div>
        <div class="genres">{{ show.genres.join(" / ") }}</div>
        <div class="price">{{ euros(show.cents) }}</div>
        <span v-if="show.soldOut" class="badge">Ausverkauft</span>
      </article>
      <button v-if="hasMore" id="more" @click="load">Mehr laden</button>
    </main>`,
}).mount("#app");
