- days: Tuesday to Friday
  opens: "08:00"
  closes: "18:00"
- days: Saturday
  opens: "09:00"
  closes: "14:00"
