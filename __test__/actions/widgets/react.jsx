// React applications, one for each name. Each keeps its state in `window.app`.
import Autocomplete from "@mui/material/Autocomplete";
import FormControlLabel from "@mui/material/FormControlLabel";
import MenuItem from "@mui/material/MenuItem";
import Slider from "@mui/material/Slider";
import Switch from "@mui/material/Switch";
import TextField from "@mui/material/TextField";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DesktopDatePicker } from "@mui/x-date-pickers/DesktopDatePicker";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import dayjs from "dayjs";
import { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import Select from "react-select";
import { List } from "react-window";

function useApp(initial) {
  const [app, setApp] = useState(initial);
  window.app = app;
  return [app, (change) => setApp((old) => ({ ...old, ...change }))];
}

function Form() {
  const [app, set] = useApp({ name: "Old", code: "", plan: "free", terms: false, day: "", seats: "1" });
  const bind = (key, clean = (value) => value) => ({
    value: app[key],
    onChange: (event) => set({ [key]: clean(event.target.value) }),
  });
  return (
    <form>
      <input aria-label="Name" {...bind("name")} />
      <input aria-label="Voucher" {...bind("code", (value) => value.toUpperCase())} />
      <input aria-label="Frozen" value="fixed" onChange={() => {}} />
      <input aria-label="Day" type="date" {...bind("day")} />
      <input aria-label="Seats" type="range" min="1" max="9" {...bind("seats")} />
      <select aria-label="Plan" {...bind("plan", (value) => (value === "gold" ? app.plan : value))}>
        <option value="free">Free</option>
        <option value="team">Team</option>
        <option value="gold">Gold</option>
      </select>
      <label>
        <input type="checkbox" checked={app.terms} onChange={() => set({ terms: !app.terms })} /> Terms
      </label>
      <div onClick={() => set({ sent: true })}>Send it</div>
    </form>
  );
}

const FRUIT = ["Apple", "Apple pie", "Banana", "Cherry", "Damson"];

function Selects() {
  const [, set] = useApp({});
  const options = FRUIT.map((label) => ({ label, value: label.toLowerCase() }));
  return (
    <>
      <Select aria-label="Favourite" options={options} onChange={({ value }) => set({ one: value })} />
      <Select
        aria-label="Basket"
        isMulti
        options={options}
        onChange={(all) => set({ many: all.map(({ value }) => value) })}
      />
      <Select
        aria-label="Dessert"
        isSearchable={false}
        options={options}
        onChange={({ value }) => set({ plain: value })}
      />
    </>
  );
}

function Material() {
  const [app, set] = useApp({ fruit: "", several: [], volume: 30 });
  const items = FRUIT.map((label) => (
    <MenuItem key={label} value={label}>
      {label}
    </MenuItem>
  ));
  const bind = (key) => ({ value: app[key], onChange: (event) => set({ [key]: event.target.value }) });
  return (
    <>
      <TextField select fullWidth label="Fruit" {...bind("fruit")}>
        {items}
      </TextField>
      <TextField
        select
        fullWidth
        label="Several"
        slotProps={{ select: { multiple: true } }}
        {...bind("several")}
      >
        {items}
      </TextField>
      <Autocomplete
        options={FRUIT}
        onChange={(_, jam) => set({ jam })}
        renderInput={(props) => <TextField {...props} label="Jam" />}
      />
      <FormControlLabel label="Alerts" control={<Switch onChange={(_, alerts) => set({ alerts })} />} />
      <Slider aria-label="Volume" sx={{ width: 300 }} {...bind("volume")} />
    </>
  );
}

function Dates() {
  const [, set] = useApp({});
  return (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <DesktopDatePicker
        label="Arrival"
        defaultValue={dayjs("2031-03-10")}
        onChange={(day) => set({ day: day?.format("YYYY-MM-DD") })}
      />
    </LocalizationProvider>
  );
}

function Row({ index, style, set }) {
  return (
    <div style={style}>
      Order {index} <button onClick={() => set({ opened: index })}>Open</button>
    </div>
  );
}

function Orders() {
  const [, set] = useApp({});
  return (
    <List rowComponent={Row} rowCount={10_000} rowHeight={30} rowProps={{ set }} style={{ height: 300 }} />
  );
}

const root = document.querySelector("[data-app]");
const App = { Form, Selects, Material, Dates, Orders }[root.dataset.app];
flushSync(() => createRoot(root).render(<App />));
