CREATE TABLE `backups` (
	`id` integer PRIMARY KEY NOT NULL,
	`sealed_recipient` text,
	`key_made_at_ms` integer,
	`last_at_ms` integer,
	`under_way` text
);
--> statement-breakpoint
CREATE TABLE `restores` (
	`seq` integer PRIMARY KEY NOT NULL,
	`cause` text NOT NULL,
	`source` text NOT NULL,
	`at_ms` integer NOT NULL,
	`kept_until_ms` integer NOT NULL,
	`is_witnessed` integer NOT NULL,
	`closed_seq` integer
);
--> statement-breakpoint
CREATE TABLE `blind_spots` (
	`until_ms` integer PRIMARY KEY NOT NULL,
	`from_ms` integer NOT NULL,
	`amounts_cents` text NOT NULL
);
