# The task of MultiWOZ (Budzianowski et al. 2018). Its tables are in the data folder, under MultiWOZ/.
domains:
  attraction: attraction.yaml
  hotel: hotel.yaml
  restaurant: restaurant.yaml
  train: train.yaml
  taxi: taxi.yaml
links:
  attraction.area: [hotel.area, restaurant.area]
  hotel.area: [attraction.area, restaurant.area]
  hotel.people: [restaurant.people, train.people]
  hotel.day: [restaurant.day, train.day]
  restaurant.area: [hotel.area, attraction.area]
  restaurant.people: [hotel.people, train.people]
  restaurant.day: [hotel.day, train.day]
  train.people: [hotel.people, restaurant.people]
  taxi.departure: [hotel.name, attraction.name, restaurant.name]
  taxi.destination: [restaurant.name, attraction.name, hotel.name]
  taxi.arriveby: [restaurant.time]
