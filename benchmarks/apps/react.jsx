// An agenda in React. It fetches all its shows at once, and formats their dates, prices and genres.
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const day = new Intl.DateTimeFormat("en-GB", { weekday: "short", day: "numeric", month: "short", year: "numeric" });
const hour = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });

function Show({ show }) {
  const start = new Date(show.start);
  return (
    <li className="show">
      <img src={`/pictures/${show.id}.svg`} alt="" loading="lazy" />
      <h3 className="title"><a href={`/shows/${show.slug}`}>{show.title}</a></h3>
      <p><span className="date">{day.format(start)}</span> <span className="time">{hour.format(start)}</span></p>
      <p className="location">{show.venue.hall}, {show.venue.town}</p>
      <p className="price">EUR {(show.cents / 100).toFixed(2)}</p>
      <ul>{show.genres.map((genre) => <li className="genre" key={genre}>{genre}</li>)}</ul>
      {show.soldOut && <b className="badge">Sold out</b>}
    </li>
  );
}

function Agenda() {
  const [shows, setShows] = useState(null);
  useEffect(() => {
    fetch("/api/shows").then((answer) => answer.json()).then((data) => setShows(data.shows));
  }, []);
  return (
    <main>
      <h1>What is on</h1>
      {shows ? <ul className="shows">{shows.map((show) => <Show key={show.id} show={show} />)}</ul> : <p>Loading…</p>}
    </main>
  );
}

createRoot(document.getElementById("app")).render(<Agenda />);
