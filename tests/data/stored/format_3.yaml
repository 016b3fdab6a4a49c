format: 3
title: A synthetic register, with its recipes in another file
data: {file: synthetic_register.csv, recipes: {file: synthetic_recipes.csv}, dates: dmy, synthetic: true}
target:
  column: 28 d a
  unit: MPa
  ages: {7 d: 7, 28 d a: 28}
  specimens: {28 d a: [28 d a, 28 d b]}
inputs:
  - {column: Cement, role: cement}
  - {column: Water, role: water}
  - {column: Age, unit: days, role: age, default: 28}
group: Mix
batch: Ticket
date: Cast
strength_class: Class
specimen: cube
unconfirmed:
  - {columns: [Class], question: "What do these name? Assumed: 'Class': the strength class."}
