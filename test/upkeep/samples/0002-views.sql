update goals set title = 'add subtracts' where ended_at is null;
