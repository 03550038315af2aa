CREATE TABLE `agent_keys` (
	`id` text PRIMARY KEY NOT NULL,
	`key_hash` text NOT NULL,
	`name` text NOT NULL,
	`access` text NOT NULL,
	`toolsets` text,
	`oauth_host` text,
	`created_at_ms` integer NOT NULL,
	`revoked_at_ms` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `agent_keys_keyHash_unique` ON `agent_keys` (`key_hash`);--> statement-breakpoint
CREATE TABLE `aliases` (
	`alias` text PRIMARY KEY NOT NULL,
	`payment_id` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `audit_entries` (
	`seq` integer PRIMARY KEY NOT NULL,
	`at_ms` integer NOT NULL,
	`type` text NOT NULL,
	`intent_id` text,
	`hash` text NOT NULL,
	`line` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `audit_entries_by_type` ON `audit_entries` (`type`) WHERE type not in ('change_signed', 'intent_proposed', 'intent_approved', 'intent_executing', 'intent_executed', 'webhook_received', 'payment_updated');--> statement-breakpoint
CREATE INDEX `audit_entries_by_intent` ON `audit_entries` (`intent_id`) WHERE "audit_entries"."intent_id" is not null;--> statement-breakpoint
CREATE TABLE `counters` (
	`name` text NOT NULL,
	`period` text NOT NULL,
	`value` integer NOT NULL,
	PRIMARY KEY(`name`, `period`)
);
--> statement-breakpoint
CREATE TABLE `due_work` (
	`task` text NOT NULL,
	`subject` text NOT NULL,
	`due_at_ms` integer NOT NULL,
	`runs` integer NOT NULL,
	PRIMARY KEY(`task`, `subject`)
);
--> statement-breakpoint
CREATE INDEX `due_work_by_time` ON `due_work` (`due_at_ms`);--> statement-breakpoint
CREATE TABLE `intents` (
	`seq` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`kind` text NOT NULL,
	`state` text NOT NULL,
	`nonce` text NOT NULL,
	`arguments_digest` text NOT NULL,
	`duplicate_digest` text NOT NULL,
	`other_duplicate_digest` text,
	`rested_at_ms` integer NOT NULL,
	`proposer_key_id` text,
	`proposer_name` text,
	`rail` text NOT NULL,
	`rail_digest` text NOT NULL,
	`destination_digest` text NOT NULL,
	`amount_cents` integer NOT NULL,
	`reference_digest` text NOT NULL,
	`masked_reference_digest` text,
	`subject_id` text,
	`batch_id` text,
	`row` integer,
	`line_count` integer,
	`needs_allowance` integer DEFAULT false NOT NULL,
	`allowed_by` text,
	`sealed` text,
	`verification` text,
	`preview` text NOT NULL,
	`terms` text NOT NULL,
	`created_at_ms` integer NOT NULL,
	`expires_at_ms` integer,
	`proposal_hash` text NOT NULL,
	`approvers` text NOT NULL,
	`approved_at_ms` integer,
	`execute_for` text,
	`executor_key_id` text,
	`first_sent_at_ms` integer,
	`resend_until_ms` integer,
	`send_count` integer DEFAULT 0 NOT NULL,
	`executed_at_ms` integer,
	`result` text,
	`record_id` text,
	`detail` text,
	`entry_seqs` text NOT NULL,
	`receipt_seq` integer NOT NULL,
	`receipt_hash` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `intents_id_unique` ON `intents` (`id`);--> statement-breakpoint
CREATE UNIQUE INDEX `intents_nonce_unique` ON `intents` (`nonce`);--> statement-breakpoint
CREATE INDEX `intents_by_duplicate_digest` ON `intents` (`duplicate_digest`,`rested_at_ms`);--> statement-breakpoint
CREATE INDEX `intents_by_state` ON `intents` (`state`,`kind`);--> statement-breakpoint
CREATE INDEX `intents_by_reference` ON `intents` (`reference_digest`);--> statement-breakpoint
CREATE INDEX `intents_by_masked_reference` ON `intents` (`masked_reference_digest`) WHERE "intents"."masked_reference_digest" is not null;--> statement-breakpoint
CREATE INDEX `intents_by_other_duplicate_digest` ON `intents` (`other_duplicate_digest`,`rested_at_ms`) WHERE "intents"."other_duplicate_digest" is not null;--> statement-breakpoint
CREATE INDEX `intents_by_subject` ON `intents` (`subject_id`) WHERE "intents"."subject_id" is not null;--> statement-breakpoint
CREATE INDEX `intents_by_batch` ON `intents` (`batch_id`,`state`) WHERE "intents"."batch_id" is not null;--> statement-breakpoint
CREATE INDEX `intents_by_rail` ON `intents` (`rail`,`kind`,`first_sent_at_ms`) WHERE "intents"."rail" <> 'stitch' and "intents"."first_sent_at_ms" is not null;--> statement-breakpoint
CREATE INDEX `intents_by_expiry` ON `intents` (`expires_at_ms`) WHERE "intents"."expires_at_ms" is not null;--> statement-breakpoint
CREATE TABLE `invitations` (
	`id` text PRIMARY KEY NOT NULL,
	`code_hash` text NOT NULL,
	`operator_id` text NOT NULL,
	`name` text NOT NULL,
	`role` text NOT NULL,
	`invited_by` text NOT NULL,
	`expires_at_ms` integer NOT NULL,
	`closed_at_ms` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `invitations_codeHash_unique` ON `invitations` (`code_hash`);--> statement-breakpoint
CREATE TABLE `known_accounts` (
	`last_four` text NOT NULL,
	`digest` text NOT NULL,
	`length` integer NOT NULL,
	PRIMARY KEY(`last_four`, `digest`)
);
--> statement-breakpoint
CREATE TABLE `operators` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`role` text NOT NULL,
	`created_at_ms` integer NOT NULL,
	`removed_at_ms` integer
);
--> statement-breakpoint
CREATE TABLE `passkeys` (
	`id` text PRIMARY KEY NOT NULL,
	`operator_id` text NOT NULL,
	`public_key` text NOT NULL,
	`origin` text NOT NULL,
	`counter` integer NOT NULL,
	`created_at_ms` integer NOT NULL,
	`last_used_at_ms` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `payees` (
	`seq` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`name` text NOT NULL,
	`name_key` text NOT NULL,
	`bank` text NOT NULL,
	`masked_account` text NOT NULL,
	`account_digest` text NOT NULL,
	`account_length` integer NOT NULL,
	`sealed` text,
	`status` text NOT NULL,
	`is_recurring` integer NOT NULL,
	`approved_at_ms` integer NOT NULL,
	`intent_id` text NOT NULL,
	`replaces_id` text,
	`replaced_by_id` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `payees_id_unique` ON `payees` (`id`);--> statement-breakpoint
CREATE INDEX `payees_by_account` ON `payees` (`account_digest`);--> statement-breakpoint
CREATE INDEX `payees_by_name` ON `payees` (`name_key`);--> statement-breakpoint
CREATE INDEX `payees_by_status` ON `payees` (`status`,`approved_at_ms`);--> statement-breakpoint
CREATE TABLE `records` (
	`id` text PRIMARY KEY NOT NULL,
	`type` text,
	`payment_id` text NOT NULL,
	`rail` text NOT NULL,
	`intent_id` text,
	`intent_seq` integer,
	`status` text NOT NULL,
	`detail` text,
	`settled_at_ms` integer,
	`money_received` text,
	`amount_cents` integer,
	`times_paid` integer,
	`event_ids` text DEFAULT '[]' NOT NULL,
	`changed_at_ms` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `refunds_by_payment` ON `records` (`payment_id`) WHERE "records"."id" <> "records"."payment_id";--> statement-breakpoint
CREATE INDEX `records_by_status` ON `records` (`type`,`status`,`changed_at_ms`) WHERE "records"."type" is not null;--> statement-breakpoint
CREATE INDEX `mandates_by_status` ON `records` (`type`,`status`,`intent_seq`) WHERE type = 'mandate';--> statement-breakpoint
CREATE TABLE `reports` (
	`id` text PRIMARY KEY NOT NULL,
	`payment_id` text NOT NULL,
	`at_ms` integer NOT NULL,
	`report` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `reports_by_payment` ON `reports` (`payment_id`);--> statement-breakpoint
CREATE TABLE `sessions` (
	`token_hash` text PRIMARY KEY NOT NULL,
	`passkey_id` text NOT NULL,
	`expires_at_ms` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `settings` (
	`id` integer PRIMARY KEY NOT NULL,
	`wrapped_keys` text NOT NULL,
	`notifications` text,
	`policy` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `used_challenges` (
	`challenge` text PRIMARY KEY NOT NULL,
	`expires_at_ms` integer NOT NULL
);
