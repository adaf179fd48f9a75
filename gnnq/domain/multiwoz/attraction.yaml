table: attraction_db.json
kind: attraction
constraints: [area, type]
