// Shows a push, and opens its page. It handles no request and keeps no copy of a page.

addEventListener("install", () => void self.skipWaiting());

addEventListener("push", (event) => {
  const { title, body, navigate } = event.data.json().notification;
  const icon = `/assets/icon-${self.registration.scope.split("/").at(-1)}-192.png`;
  event.waitUntil(self.registration.showNotification(title, { body, icon, data: navigate }));
});

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(self.clients.openWindow(event.notification.data));
});
