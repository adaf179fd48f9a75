table: hotels.csv
kind: hotel
constraints: [area, stars, price, facilities]
transactions:
  book:
    parameters: {people: integer, arrival: date, nights: integer, note: text}
    optional: [note]
